"""Finding a parcel by the code that its owner types at the kiosk."""

from datetime import timedelta

HOLD = timedelta(days=3)


def door_for(code, doors):
    key = code.replace("-", "")
    return doors.get(key)


def is_expired(stored_at, now):
    return now - stored_at > HOLD
