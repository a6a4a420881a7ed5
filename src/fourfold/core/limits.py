"""The sizes past which input is refused. docs/inputs.md states them."""

MOST_LABELS = 1_000
MOST_GROUPS = 10_000
MOST_CLASSIFIERS = 200
# Each of these is under a minute's work: for independent cases, under one design, and under
# several or with a reference group.
MOST_GROUPS_BY_DESIGN = MOST_GROUPS, 5_000, 2_000
MOST_CLASSIFIERS_IN_GROUPS = 5_000, 2_200, 1_000
# The averages over many classes take a group so many times as long.
COST_OF_CLASSES = 5
# Options that repeat each group's work lower those limits, once they multiply it by more than this.
# By design as above, for one classifier and for several. Many classes have nothing to spare.
SPARE_WORK = (10, 3), (2, 1.65), (1.5, 1.5)
# Each cut-off, and each metric of a curve, adds so many times the work: for independent cases, and
# under a design. A level above 95% multiplies that of the first, which then need random draws.
COST_OF_A_CUTOFF, COST_OF_A_CURVE, COST_OF_RANDOM_DRAWS = (5, 3), (5, 1), 5
GROUPS_WHATEVER_THE_OPTIONS = 100
MOST_FEATURES = 50
# Of a feature that is not numbers.
MOST_LEVELS = 200
MOST_STRATA = 200
MOST_STUDIES = 1_000
MOST_CLASSES_IN_GROUPS = 20_000
# Distinct rows that may come back from a cluster.
LARGEST_TALLY = 1_000_000
LONGEST_LINE = 16 * 2**20
DEEPEST_JSON = 128
LARGEST_WORKBOOK = 2**30
LARGEST_ARRAYS = 2**30
LARGEST_COUNT = 10**15
# Below 2^53, so that sums of counts are exact in a double.
LARGEST_TOTAL = 9 * 10**15
# Leaves room for the products and squares that intervals need.
LARGEST_AMOUNT = 1e50
HEADER_SEARCH_LINES = 1_000
