"""Watching a judge: anchor sets, sampled jobs, the judge client and its budgets."""
