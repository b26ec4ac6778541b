-- The 97.5% point of Student's t. It is a polynomial in 1 / df, fitted to the logarithm, and is
-- within 0.2% from half a degree of freedom up. Below that it stays at its value there, about 165.
-- function of: df
select 1.959964 * exp(list_dot_product(
    [1.19668, 0.81677, -0.09395, -0.07206, 0.02113]::double[],
    [greatest(df, 0.5)::double ** -exponent for exponent in [1, 2, 3, 4, 5]]
))
