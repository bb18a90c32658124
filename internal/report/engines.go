package report

import (
	"fmt"

	"github.com/spillway-hook/spillway/internal/ledger"
)

// GPUUse sums the requests to the local model.
type GPUUse struct {
	Requests int `json:"requests"`
}

func (g *GPUUse) add(*ledger.GPU) { g.Requests++ }

func (g GPUUse) text() string { return several(g.Requests, "request") + "." }

// CloudUse sums the calls to agy.
type CloudUse struct {
	Units int `json:"units"`
}

func (c *CloudUse) add(e *ledger.Cloud) { c.Units += e.Weight }

func (c CloudUse) text() string { return fmt.Sprintf("%s spent.", several(c.Units, "unit")) }
