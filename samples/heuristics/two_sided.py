"""Score left and right contexts separately: a merge is as good as its weaker side.

The score is a tuple, so the total breaks ties. A prefix tree has no left side, and gives EDSM.
"""

RIGHT, LEFT = 0, 1


def score(pairs):
    left = right = total = 0
    for pair in pairs:
        if pair.first.label * pair.second.label > 0:
            total += 1
            left += pair.side == LEFT
            right += pair.side == RIGHT
    return min(left, right), total
