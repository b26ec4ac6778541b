-- An amount in `tokens`, or in money if the unit is its currency. NULL in any other currency.
-- function of: wanted, token_amount, money_amount, its_currency
select case
    when wanted = 'tokens' then token_amount
    when wanted = 'money' then error('currencies are never added together: give one as the unit, such as USD')
    when upper(wanted) = upper(its_currency) then money_amount
end
