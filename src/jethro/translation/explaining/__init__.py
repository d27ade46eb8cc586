"""Why a translation is as it is, and three ways to show that."""
