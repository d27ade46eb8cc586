"""Moses' own formats: `moses.ini`, its tables, and its n-best lists."""
