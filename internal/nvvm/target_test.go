package nvvm

import "testing"

func TestParseCPU(t *testing.T) {
	for name, want := range map[string]Target{
		"sm_50":      {50, Portable, 40},
		"sm_35":      {50, Portable, 40},
		"compute_80": {80, Portable, 70},
		"sm_90a":     {90, ArchSpecific, 80},
		"sm_100f":    {100, FamilySpecific, 88},
		"sm_121a":    {121, ArchSpecific, 88},
	} {
		if got, err := ParseCPU(name); got != want || err != nil {
			t.Errorf("ParseCPU(%q) = %v, %v; want %v", name, got, err, want)
		}
	}
	for _, name := range []string{"", "90", "sm_", "sm_91", "sm_80a", "sm_90f", "sm_35a", "sm_346", "sm_+90", "gfx90a"} {
		if got, err := ParseCPU(name); err == nil {
			t.Errorf("ParseCPU(%q) = %v, want an error", name, got)
		}
	}
	for target := range Targets() {
		if got, err := ParseCPU(target.CPU()); got != target || err != nil || got.Architecture() == "" {
			t.Errorf("ParseCPU(%q) = %v, %v", target.CPU(), got, err)
		}
	}
}

func TestParsePTX(t *testing.T) {
	for text, want := range map[string]Version{
		"8.0": 80, "87": 87, "ptx63": 63, "+ptx88": 88, "9.0": 90, "3.2": 32,
		"": 0, "8": 0, "8.": 0, "8.9": 0, "6.6": 0, "9.1": 0, "2.0": 0, "8.0.1": 0, "ptx": 0, "-80": 0,
	} {
		if got, err := ParsePTX(text); got != want || (err == nil) != (want != 0) {
			t.Errorf("ParsePTX(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestRequirements(t *testing.T) {
	for _, test := range []struct {
		needs      Requirement
		text       string
		met, unmet []Target
	}{
		{Requirement{}, "any target", []Target{{50, Portable, 40}}, nil},
		{
			Requirement{SM: 80, PTX: 74}, "sm_80 and PTX 7.4",
			[]Target{{80, Portable, 74}, {120, FamilySpecific, 88}}, []Target{{75, Portable, 80}, {86, Portable, 71}},
		},
		{
			Requirement{Only: SM90a, PTX: 80}, "sm_90a and PTX 8.0",
			[]Target{{90, ArchSpecific, 80}}, []Target{{90, Portable, 80}, {100, ArchSpecific, 88}},
		},
		{
			Requirement{Only: SM100f | SM103a | SM120a}, "sm_100f, sm_103a or sm_120a",
			[]Target{{100, FamilySpecific, 88}, {100, ArchSpecific, 86}, {103, ArchSpecific, 88}},
			[]Target{{100, Portable, 88}, {103, FamilySpecific, 88}, {121, ArchSpecific, 88}},
		},
		{
			Requirement{PreVolta: true}, "a GPU older than sm_70, or PTX older than 6.4",
			[]Target{{61, Portable, 80}, {70, Portable, 63}}, []Target{{70, Portable, 64}},
		},
	} {
		if got := test.needs.String(); got != test.text {
			t.Errorf("got %q, want %q", got, test.text)
		}
		for _, target := range test.met {
			if !target.Meets(test.needs) {
				t.Errorf("%v does not meet %v", target, test.needs)
			}
		}
		for _, target := range test.unmet {
			if target.Meets(test.needs) {
				t.Errorf("%v meets %v", target, test.needs)
			}
		}
	}
}
