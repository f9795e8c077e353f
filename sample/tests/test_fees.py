import unittest

from lockers.fees import late_fee


class FeeTest(unittest.TestCase):
    def test_each_started_day_is_charged(self):
        self.assertEqual([late_fee(hours) for hours in (0, 1, 24, 25)], [0, 500, 500, 1000])

    def test_the_fee_is_capped(self):
        self.assertEqual(late_fee(24 * 30), 5000)
