-- An aggregate: the standard error of a mean of scores, from each conversation's summed residual. It
-- adds one residual of half a point, so that a few scores that happen to agree do not look certain.
-- function of: residual, score_count
select few_clusters(count(residual)) * sqrt(sum(residual ** 2) + 0.25) / score_count
