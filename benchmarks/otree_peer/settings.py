"""The least oTree project that does the same job, for `benchmarks/serving.py`."""

import secrets

SESSION_CONFIGS = [{"name": "judge", "app_sequence": ["judge"], "num_demo_participants": 1}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
SECRET_KEY = secrets.token_hex()
