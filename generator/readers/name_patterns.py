"""The vocabulary of column names and labels, in English, Indonesian, Korean and Japanese.

Patterns match the result of `names.normalize_name`: lowercase, without spaces or punctuation.
"""

from enum import StrEnum, auto

from ..metrics.metric import Outcome


class Role(StrEnum):
    """Which labels a column, or an axis of a matrix, contains."""

    ACTUAL = "actual"
    PREDICTED = "predicted"


class NameKind(StrEnum):
    """What a column name or a label suggests. A name can match several kinds."""

    LABEL = auto()
    SCORE = auto()
    # A raw model output, such as an activation.
    OUTPUT = auto()
    PROBABILITY = auto()
    CONFIDENCE = auto()
    COUNT = auto()
    # The name that pandas and Polars give to the counts of a groupby.
    GROUP_SIZE = auto()
    WEIGHT = auto()
    ID = auto()
    MODEL = auto()
    # A column that assigns rows to training, validation or test data.
    SPLIT = auto()
    TEST_SET = auto()
    # A value of a SPLIT column.
    SPLIT_VALUE = auto()
    TOTAL = auto()
    # A row of averages or overall metrics.
    SUMMARY = auto()
    # A count in the margin of a matrix.
    MARGIN = auto()
    # A rate in the margin of a matrix.
    RATE = auto()
    MATRIX = auto()
    BACKGROUND = auto()
    SENTENCE = auto()
    # A saved row index.
    INDEX = auto()
    # The id of a person, animal or cluster.
    SUBJECT = auto()
    PATIENT = auto()
    # A sampling unit: with many values that repeat, each value covers several samples.
    UNIT = auto()
    # What tells the samples of one subject apart.
    WITHIN_SUBJECT = auto()
    # A flag that says whether the prediction is correct.
    CORRECTNESS = auto()
    STRATUM = auto()
    RUN = auto()
    FOLD = auto()
    # A name that can only be a sample weight, unlike WEIGHT.
    SAMPLE_WEIGHT = auto()
    # A categorical column, even if its values are numbers.
    CATEGORY = auto()
    # A score that is not a probability, even if it lies between 0 and 1.
    NON_PROBABILITY = auto()
    # A flag that marks training rows.
    TRAINING = auto()
    # A flag that marks test or validation rows.
    HELD_OUT = auto()
    # The JSON key of a list of class names.
    CLASS_LIST = auto()


LABEL_WORDS = (
    "labels?|class(?:es)?|y|kelas|categor(?:y|ies)|kategori|라벨|레이블|클래스|분류|범주|ラベル|クラス|"
    "カテゴリー?|分類"
)
# Words that may accompany a role word without changing its meaning.
FILLER_WORDS = (
    f"{LABEL_WORDS}|values?|names?|condition|test|model|nilai|data|hasil|nama|값|결과|된|모델|値|結果|された|"
    "モデル|の"
)
# Words that mark a column of encoded labels.
CODE_WORDS = "ids?|idx|index|indices|codes?|num|int|enc(?:oded)?"
# Words that identify a role, alone or as part of a longer name.
ROLE_WORDS: dict[Role, str] = {
    Role.ACTUAL: (
        "actuals?|trues?|truths?|groundtruths?|gt|gold(?:en|standard)?|observed|aktual|sebenarnya|"
        "sesungguhnya|실제|정답|正解|実際|実測"
    ),
    Role.PREDICTED: "pred(?:s|ict|icts|icted|ictions?)?|prediksi|diprediksi|terprediksi|예측|予測",
}
# Names that identify a role, but not as part of a longer name.
ROLE_ALIASES: dict[Role, str] = {
    Role.ACTUAL: "y(?:test|val|valid)|correct(?:label|class|answer)|참값|真の?値|真の|実績",
    Role.PREDICTED: "yhat|ŷ|推定|推論|추론",
}
# Words that suggest a role, but also have other meanings.
WEAK_ROLE_WORDS: dict[Role, str] = {
    Role.ACTUAL: "targets?|obs|ref(?:erences?)?|expected|real|answer|human|asli|타깃|타겟|目的変数|教師",
    Role.PREDICTED: (
        "outputs?|estimated?|guess|response|hyp(?:othesis)?|classified(?:as)?|tebakan|klasifikasi|keluaran|"
        "출력|판정|出力|判定"
    ),
}
# Role words that leave no doubt. `gold` is also a metal, and 正解 also says that an answer is correct.
EXPLICIT_ACTUAL_WORDS = (
    "actuals?|trues?|(?:ground)?truths?|y(?:test|val|valid)|aktual|sebenarnya|sesungguhnya|실제|実際|"
    "(?:gold|gt|correct|정답|正解)(?:labels?|class|라벨|레이블|ラベル|クラス)"
)
# Words that propose a role from within a longer name, as in `cv_seed` and `base_patient`.
RUN_WORDS = "seed|run|repeat|repetition|replicate"
SUBJECT_WORDS = "patient|participant|pid|mrn"
_PROBABILITY_WORDS = "prob(?:a|s|as|abilit(?:y|ies|as))?|peluang|확률|確率"
_CONFIDENCE_WORDS = "conf(?:idence)?|certainty|keyakinan|kepercayaan|신뢰도|확신도|信頼度|確信度"
SCORE_WORDS = (
    f"p|{_PROBABILITY_WORDS}|{_CONFIDENCE_WORDS}|scores?|logits?|decision(?:function)?|"
    "skor|점수|스코어|スコア"
)
_SCORE_FILLER_WORDS = f"{FILLER_WORDS}|{ROLE_WORDS[Role.PREDICTED]}|pos(?:itive|itif)?|max|top1?|양성|陽性"

KIND_PATTERNS = {
    NameKind.LABEL: f"(?:true|test)?(?:{LABEL_WORDS})(?:names?|{CODE_WORDS})?|nertags?",
    NameKind.SCORE: f"(?:{_SCORE_FILLER_WORDS})*(?:{SCORE_WORDS})(?:{_SCORE_FILLER_WORDS}|{SCORE_WORDS})*",
    NameKind.OUTPUT: "out(?:puts?)?|z|activations?|softmax|logp(?:rob)?s?|logproba|margins?|raw",
    NameKind.PROBABILITY: f".*(?:{_PROBABILITY_WORDS}).*|p",
    NameKind.CONFIDENCE: f".*(?:{_CONFIDENCE_WORDS}|max|top).*",
    NameKind.COUNT: (
        "n|counts?|count1|countstar|cnt|freq(?:uency)?|n(?:um)?(?:predictions|samples|cases)|jumlah|"
        "frekuensi|건수|개수|빈도|件数|度数|頻度"
    ),
    NameKind.GROUP_SIZE: "size|len|0",
    NameKind.WEIGHT: "(?!body|birth|net|gross|molecular).*(?:weights?|wgt)|wts?|w|bobot|가중치|重み",
    NameKind.ID: (
        "(?:sample|row|image|img|example|item|case|record|instance|doc|patient|question|passenger|"
        "text)?(?:id|uid|uuid|guid|idx|index)|(?:image|img|file)(?:name|path)?|path|idsampel|namafile|"
        "아이디|파일명|ファイル名|識別子"
    ),
    NameKind.MODEL: (
        "(?:model|arm|method|system|algorithm|algo|classifier|estimator|approach|variant|checkpoint|epoch|"
        "llm|experiment|run)(?:name|id|type|version)?|(?:nama)?(?:model|metode|algoritma)|모델명?|방법|"
        "モデル名?|手法"
    ),
    NameKind.SPLIT: "(?:data)?(?:split|subset|set|partition|phase|stage)",
    NameKind.TEST_SET: (
        "(?:(?:test|eval|evaluation)?dataset|(?:test|eval)set|cohort|scenario|benchmark|corpus|splitratio|"
        "testsize)(?:name)?|kohort|skenario|rasio(?:data|split)?|데이터셋|코호트|시나리오|データセット|コホート|シナリオ"
    ),
    NameKind.SPLIT_VALUE: (
        "(?:data)?(?:train(?:ing)?|test(?:ing)?|val(?:id|idation)?|dev|eval|holdout|latih|uji|validasi|"
        "학습|훈련|테스트|검증|学習|訓練|テスト|検証)(?:set|data)?"
    ),
    NameKind.TOTAL: (
        "(?:grand|row|col|column)?(?:totals?|sum)|all|jumlah|semua|σ|합계|총계|총합|전체|계|合計|総計|計|全体"
    ),
    NameKind.SUMMARY: (
        "mean|average|avg|count|n|overall.*|(?:macro|micro|weighted)av.*|kappa|auc|ratarata|평균|平均"
    ),
    NameKind.MARGIN: "support|n|count",
    NameKind.RATE: (
        "(?:class)?(?:err(?:or)?s?(?:rate)?|rate|acc(?:uracy)?|recall|precision|sensitivity|f1(?:score)?|"
        "percent(?:correct)?|akurasi|presisi|정확도|오류율|재현율|정밀도|正解率|誤分類率|再現率|適合率)"
    ),
    NameKind.MATRIX: ".*(?:conf(?:usion)?mat(?:rix)?|confusion).*|mat(?:rix)?|cm",
    NameKind.BACKGROUND: "background(?:f[pn])?|bg|noobject|latarbelakang|배경|背景",
    NameKind.SENTENCE: (
        "(?:sent(?:ence)?|seq(?:uence)?|doc(?:ument)?|kalimat|문장|文)(?:ids?|idx|index|no|num(?:ber)?)?"
    ),
    NameKind.INDEX: r"\d*|unnamed\d+|index|idx|level0|indexlevel0|no|row(?:num(?:ber)?|names?)?",
    NameKind.SUBJECT: (
        "(?:patient|pat|pt|subject|subj|participant|person|individual|speaker|user|donor|animal|cluster|"
        "pasien|subjek|환자|피험자|患者|被験者)(?:ids?|no|num(?:ber)?|code|key|name|번호|番号)?|pid|mrn|"
        "id(?:pasien|subjek|patient)"
    ),
    NameKind.PATIENT: (
        "(?:id)?(?:patient|pasien|환자|患者)(?:ids?|no|num(?:ber)?|code|key|name|번호|番号)?|mrn"
    ),
    NameKind.UNIT: (
        "case|study|exam(?:ination)?|encounter|admission|accession|slide|lesion|recording|kasus|증례|症例"
    ),
    NameKind.WITHIN_SUBJECT: (
        "(?:eye|ear|side|laterality|view|slice|frame|patch|tile|segment|window|visit|timepoint)"
        "(?:id|no|num(?:ber)?|idx|index|position)?"
    ),
    NameKind.CORRECTNESS: (
        "(?:is|was|pred(?:iction)?|exact)?(?:(?:in)?correct(?:ness)?|match(?:e[sd])?|hit|ok|right|wrong|"
        "error|acc(?:uracy)?)|benar|정오|正誤"
    ),
    NameKind.STRATUM: "strat(?:um|a)(?:ids?|no|code|name)?",
    NameKind.RUN: (
        "(?:random|model|train(?:ing)?)?seed|randomstate|(?:run|repeat|repetition|rep|replicate|trial|"
        "ulangan|시드|반복|シード|試行)(?:id|no|num(?:ber)?|idx|index)?"
    ),
    NameKind.FOLD: (
        "(?:cv|k|test|val|outer)?fold(?:id|no|num(?:ber)?|idx|index)?|cv|resample|lipatan|폴드|フォールド"
    ),
    NameKind.SAMPLE_WEIGHT: (
        "(?:sample|sampling|case|instance|survey|design|importance|ipw?|p)(?:weights?|wt|wgt)|ipw"
    ),
    NameKind.CATEGORY: (
        ".*(?:code|site|cent(?:er|re)|hospital|region|district|group|batch|zip|class|label|type|category|"
        "device|station|store|school|kode|코드|コード|번호|番号)"
    ),
    NameKind.NON_PROBABILITY: (
        ".*(?:cos(?:ine)?$|^cos|sim(?:ilarity)?$|^sim|dist(?:ance)?$|anomaly|outlier|margin|"
        "decisionfunction|logit|logodds|overlap|iou$|corr(?:elation)?$).*"
    ),
    NameKind.TRAINING: (
        "(?:is|in|was|used(?:for|in)|for)?(?:train(?:ing|ed)?|latih|학습|学習|訓練)(?:set|data|row|flag|"
        "split|mask|sample)?"
    ),
    NameKind.HELD_OUT: (
        "(?:(?:is|in)(?:test|val|valid(?:ation)?)|(?:is|in)?h[eo]ldout|test(?:ing)?|validation)(?:set|data|"
        "row|flag|split|mask|sample)?"
    ),
    NameKind.CLASS_LIST: "labels|classes|categories|(?:class|target|label)(?:names|labels)|displaylabels",
}

POSITIVE_LABELS = {"1", "+1", "+", "true", "t", "yes", "y", "positive", "pos", "ya", "positif", "benar"}
POSITIVE_LABELS |= {"예", "네", "양성", "참", "긍정", "はい", "陽性", "真", "正", "正例", "ポジティブ"}
NEGATIVE_LABELS = {"0", "-1", "-", "false", "f", "no", "n", "negative", "neg", "tidak", "negatif", "salah"}
NEGATIVE_LABELS |= {
    "아니오",
    "아니요",
    "음성",
    "거짓",
    "부정",
    "いいえ",
    "陰性",
    "偽",
    "負",
    "負例",
    "ネガティブ",
}

OUTCOME_PATTERNS = {
    Outcome.TN: "tns?|truenegatives?|진음성|真陰性",
    Outcome.FP: "fps?|falsepositives?|위양성|偽陽性",
    Outcome.FN: "fns?|falsenegatives?|위음성|偽陰性",
    Outcome.TP: "tps?|truepositives?|진양성|真陽性",
}

MISSING_VALUE_MARKERS = {
    "",
    "NA",
    "<NA>",
    "N/A",
    "n/a",
    "#N/A",
    "NaN",
    "nan",
    "NAN",
    "None",
    "null",
    "NULL",
    "\\N",
    "?",
}
