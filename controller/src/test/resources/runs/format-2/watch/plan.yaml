# This run was made by `throttlelab watch`, which takes no plan.
