"""From archives to the lake: find runs, verify them, flatten them and commit them."""
