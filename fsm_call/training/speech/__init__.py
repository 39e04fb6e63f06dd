"""Model-labelled commands, questions and remarks about all kinds of actions, and the training of the guard on them."""
