"""Made-up secrets. They are put together here, so that no scanner finds one in the repository."""

import random
import string


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


GITHUB = "ghp" + "_" + noise(36)
AWS = "AKI" + "A" + noise(16, string.ascii_uppercase + "234567")
KEY_LINES = [*(noise(64, seed=n) for n in range(4)), noise(18) + "=="]


def pem(label="RSA PRIVATE" + " KEY"):
    return "\n".join([f"-----BEGIN {label}-----", *KEY_LINES, f"-----END {label}-----", ""])
