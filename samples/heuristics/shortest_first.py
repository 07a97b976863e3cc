"""Choose the blue state: the shortest word, and then the most edges. The score is EDSM's."""


def prioritize_blue(blue):
    edge_count = 0
    for side in range(blue.side_count):
        for letter in range(blue.letter_count):
            edge_count += blue.has_edge(letter, side)
    return -blue.length, edge_count
