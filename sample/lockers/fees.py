"""What a late pickup costs, in won."""

DAILY_FEE = 500
MOST = 5000


def late_fee(hours_late):
    days = -(-hours_late // 24)
    return min(days * DAILY_FEE, MOST)
