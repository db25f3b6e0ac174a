"""Train seeds on other cores, or on a cluster, when that changes nothing but the wait."""
