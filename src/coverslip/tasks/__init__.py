"""What is predicted. A task owns the outputs, the loss, the strata and the figures."""
