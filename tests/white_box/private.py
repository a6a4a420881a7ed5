"""The private names that the tests of this folder need.

They are catalogues, which are checked entry by entry, and kernels that no public call isolates.
Steps to watch and limits to lower are in tests/internals.py.
"""

# ruff: noqa: F401
from fourfold.app.application import create_app
from fourfold.app.fields import form_options, replace_flags
from fourfold.app.typed_pages import FORMS
from fourfold.app.uploads import Store, UploadLimits
from fourfold.audience import handing_on, in_a_terminal, speaking
from fourfold.core.cases import Cases
from fourfold.core.confusion import Table
from fourfold.core.estimate import Confidence
from fourfold.core.metric import Parameters
from fourfold.data import workspace
from fourfold.data.workspace import _spare as spare_connections
from fourfold.data.workspace import connect
from fourfold.designs.design import Design
from fourfold.errors import Code
from fourfold.i18n import LANGUAGES, VOCABULARIES, _, language, ngettext, vocabulary
from fourfold.options.panel import OPTIONS
from fourfold.options.synonyms import SYNONYMS, option_meant
from fourfold.questions import QUESTIONS
from fourfold.questions.question import FUNCTIONS
from fourfold.report.charts.style import thinned
from fourfold.report.sections.methods import METHODS
from fourfold.stats.bivariate_posterior import Posterior
from fourfold.stats.bootstrap import _for_each as draw_for_each_bin
from fourfold.stats.contingency import one_rate_p
from fourfold.stats.registry import COUNT_METRICS, METRICS, SCORE_METRICS, find_metric
from fourfold.stats.saddlepoint import proportion_limits
from fourfold.stats.sample_size import power
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.threads import BLOCK, LONG
