// Package dialect tests that the register budget predicts the real compiler's verdict, in both dialects.
package dialect
