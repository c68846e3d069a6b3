"""Decision rules, learnt by sequential covering."""
