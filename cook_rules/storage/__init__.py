"""What cooks keep: the store, the shared cache and the lock. All of it is disposable."""
