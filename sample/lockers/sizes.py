"""Choosing a door. Sizes are in millimetres."""

DOORS = {"S": (100, 350, 450), "M": (200, 350, 450), "L": (400, 450, 600)}


def fits(parcel, door):
    return all(side <= room for side, room in zip(sorted(parcel), door, strict=True))


def smallest_door(parcel):
    return next((name for name, door in DOORS.items() if fits(parcel, door)), None)
