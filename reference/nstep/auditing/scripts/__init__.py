"""Running a user's script or learner in a process of its own, and watching it there."""
