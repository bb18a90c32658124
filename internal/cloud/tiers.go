package cloud

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// A model is a tier resolved against the account.
type model struct {
	tier   string
	slug   string // empty if the account has none for the tier
	weight int
}

func (m model) pool() string { return agy.Pool(m.slug) }

// Resolve returns the newest of the account's models that serves a tier, or "".
func Resolve(p policy.Cloud, tier string, slugs []string) string {
	newest := ""
	for _, slug := range slugs {
		if serves(p, tier, slug) && (newest == "" || txt.CompareVersions(slug, newest) > 0) {
			newest = slug
		}
	}
	return newest
}

func serves(p policy.Cloud, tier, slug string) bool {
	matched, _ := path.Match(p.Models[tier], slug) // a bad pattern matches nothing
	return matched
}

// chainFrom lists the models to try for a tier or a slug, in order. A slug that belongs to no tier
// is tried alone, at the highest weight.
func chainFrom(p policy.Cloud, asked string, slugs []string) ([]model, error) {
	resolve := func(tier string) model { return model{tier, Resolve(p, tier, slugs), max(p.Weights[tier], 1)} }
	first := resolve(asked)
	if _, isTier := p.Models[asked]; !isTier {
		tiers := slices.Concat(p.Chain, slices.Sorted(maps.Keys(p.Models)))
		switch i := slices.IndexFunc(tiers, func(tier string) bool { return serves(p, tier, asked) }); {
		case i >= 0:
			if first = resolve(tiers[i]); slices.Contains(slugs, asked) {
				first.slug = asked
			}
		case slices.Contains(slugs, asked):
			first = model{asked, asked, slices.Max(append(slices.Collect(maps.Values(p.Weights)), 1))}
		default:
			return nil, fmt.Errorf("%q is not a tier or a model of this account; use one of %s", asked, strings.Join(p.Chain, ", "))
		}
	}
	chain := []model{first}
	if i := slices.Index(p.Chain, first.tier); i >= 0 {
		for _, tier := range p.Chain[i+1:] {
			chain = append(chain, resolve(tier))
		}
	}
	return chain, nil
}
