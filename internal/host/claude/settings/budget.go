package settings

// Budget is the size in tokens at which a setting has the host compact with this model, or 0.
func (s Settings) Budget(model string) int64 { return 0 }
