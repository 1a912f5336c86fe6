"""Reading the formula that an implementation computes, and showing it beside the right one."""
