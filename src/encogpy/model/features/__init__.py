"""How the columns of a table become a network's inputs and ideals."""
