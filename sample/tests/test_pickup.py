import unittest
from datetime import datetime

from lockers.pickup import door_for, is_expired

DOORS = {"482107": "B-07"}


class PickupTest(unittest.TestCase):
    def test_code_with_a_dash(self):
        self.assertEqual(door_for("482-107", DOORS), "B-07")

    def test_code_from_a_phone_keyboard(self):
        self.assertEqual(door_for("４８２１０７", DOORS), "B-07")


class ExpiryTest(unittest.TestCase):
    def test_held_for_three_whole_days(self):
        self.assertFalse(is_expired(datetime(2026, 3, 2, 9), datetime(2026, 3, 5, 9)))

    def test_expired_an_hour_later(self):
        self.assertTrue(is_expired(datetime(2026, 3, 2, 9), datetime(2026, 3, 5, 10)))
