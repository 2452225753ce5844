"""How values cross between the judge and a worker: as data, never as code."""
