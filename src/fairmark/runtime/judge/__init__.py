"""The trusted side: pytest, the checks, the clock. It never imports a submission."""
