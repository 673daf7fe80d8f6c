package table_test

import (
	"testing"

	"github.com/sfpugen/sfpugen/tools/internal/table"
)

func TestLayouts(t *testing.T) {
	sample := table.New("op", "unused", "cycles")
	sample.Add("x → y", "", "9")
	sample.Add("short")
	plain, markdown := sample.Text(), sample.Markdown()
	sample.Figures, sample.Indent = true, " "
	for got, want := range map[string]string{
		plain:         "op     cycles\nx → y  9\nshort\n",
		markdown:      "| op    | cycles |\n| ----- | ------ |\n| x → y | 9      |\n| short |        |\n",
		sample.Text(): " op      cycles\n x → y        9\n short\n",

		table.Escape("|y|\n <b>"): `\|y\| \<b\>`,
		table.Count(1234567):      "1,234,567",
		table.ULP(4.9e18):         "4.90e+18",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
