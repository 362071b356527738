"""Training runs, trials and their pictures: where the simulator meets the learner."""
