"""Tables of sites, model runs or observations, checked and turned into a batch."""
