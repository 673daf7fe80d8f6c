package cli

import (
	"path/filepath"
	"testing"
)

func TestAnnotation(t *testing.T) {
	workspace := t.TempDir()
	for _, c := range []struct {
		failure
		want string
	}{
		{
			failure{Kind: "cycles", File: filepath.Join(workspace, "a,b", "100%.go"), Line: 7, Message: "5% over\r\n::warning::two: lines, one"},
			"::error file=a%2Cb/100%25.go,line=7,title=sfpugen check%3A cycles::5%25 over%0D%0A::warning::two: lines, one",
		},
		{
			failure{Kind: "missing", File: filepath.Join(workspace, "x.h"), Message: "missing", Mend: "sfpugen gen"},
			"::error file=x.h,line=1,title=sfpugen check%3A missing::missing%0A  mend it with: sfpugen gen",
		},
		{
			failure{File: filepath.Join(workspace, "..", "elsewhere.go"), Line: 7, Message: "outside"},
			"::error title=sfpugen check%3A error::outside",
		},
	} {
		if got := c.annotation(workspace); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
