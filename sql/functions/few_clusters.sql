-- How much to widen a standard error that rests on few conversations.
-- function of: cluster_count
select t_quantile(cluster_count - 1) / 1.959964 * sqrt(cluster_count / greatest(cluster_count - 1, 1))
