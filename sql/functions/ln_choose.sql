-- The logarithm of the number of ways to choose some things out of more.
-- function of: out_of, chosen
select lgamma(out_of + 1) - lgamma(chosen + 1) - lgamma(out_of - chosen + 1)
