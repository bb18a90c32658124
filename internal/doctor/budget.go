package doctor

import "context"

func checkBudget(context.Context, subject) []Finding { return nil }
