import unittest

from lockers.sizes import smallest_door


class SizeTest(unittest.TestCase):
    def test_a_parcel_may_be_turned(self):
        self.assertEqual(smallest_door((440, 90, 300)), "S")

    def test_too_large_for_any_door(self):
        self.assertIsNone(smallest_door((500, 500, 700)))
