"""What every layer needs: errors, diagnostics, settings and safe text."""
