"""Which of these classifiers could be the best?"""

from fourfold.data.loading import build_sample
from fourfold.data.many_classifiers import ManyEncoder
from fourfold.data.run_encoders import ClassifierFilesEncoder
from fourfold.engine.rules import named_metrics
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.settings import Arguments
from fourfold.options.support import not_yet_here
from fourfold.questions.models import Takes
from fourfold.questions.question import Form, Question, public_function
from fourfold.questions.rank import report as report
from fourfold.questions.rank.analysis import Rank
from fourfold.questions.rank.result import Leaderboard

_OPTIONS = (
    *opt.GIVEN_ANSWERS,
    opt.CLASSIFIER,
    opt.CLASSIFIER_FILE,
    opt.PRED.but(repeats=True, help=N_("The answers of one classifier. Repeats.")),
    opt.SCORE.but(repeats=True, help=N_("The scores of one classifier. Repeats.")),
    opt.METRIC.but(
        help=N_(
            "What to rank by: cost, roc_auc or balanced_accuracy unless given. Repeats, to show "
            "more."
        )
    ),
    opt.ID.but(help=N_("What identifies a case, with --classifier or in several files. Repeats.")),
    opt.MISTAKES.but(help=N_("Write the rows that the first got wrong: .csv, .parquet or .xlsx.")),
)


@public_function(
    _OPTIONS,
    positional=("truth", "pred"),
    models=Takes(many=True),
    refusals=not_yet_here("cutoff", "study", "resolution", "target_npv", "target_precision"),
)
def rank(arguments: Arguments) -> Leaderboard:
    """Put classifiers in order on the same cases, and say which of them could be the best.

    `pred` and `score` are each a dict from a classifier's name to its column, a frame with a column
    for each, or with `data` a list of names. A name that is in both has answers and scores. With
    `classifier` and `id`, the data have a row for each case and classifier instead. With
    `classifier_file`, a dict from each name to a file or frame, the runs are joined on `id`.

    >>> board = rank([1, 1, 0, 0], {"a": [1, 0, 1, 0], "b": [1, 1, 0, 0]})
    >>> [(each.name, each.could_be_best) for each in board.classifiers]
    [('b', True), ('a', True)]
    """
    for metric in named_metrics(arguments.settings)[:1]:
        if metric.better is None:
            message = _(
                "Neither a higher nor a lower {metric} is better. Rank by another --metric."
            )
            raise InputError(message, "bad_value", "metric", metric=metric.id)
    encoder = ClassifierFilesEncoder if opt.CLASSIFIER_FILE in arguments.settings else ManyEncoder
    return Leaderboard(Rank.of(*build_sample(encoder(arguments))))


QUESTION = Question(
    name="rank",
    summary=N_("Put many classifiers in order, and say which of them could be the best."),
    examples=(
        "preds.csv --truth y --score forest --score boosted --pred rules",
        "long.csv --classifier model --id case --metric average_precision",
        "--classifier-file new=new.csv --classifier-file old=old.csv --id id",
    ),
    functions=(rank,),
    kinds={"leaderboard": ("sample", "metric", "classifiers")},
    form=Form(N_("Which of many is best?"), ("truth", "pred", "score")),
)
