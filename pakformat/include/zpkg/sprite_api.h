/* The sprite API, until it moves into zpkg.h. */
