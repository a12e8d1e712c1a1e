"""The rules half of the allocation game of Yao, Zou and Hawkins, arXiv 2605.01750."""
