"""A `formulaic.Formula` as a preprocessor. It is imported only when the user passes one."""
