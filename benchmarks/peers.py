"""Build a peer's report and figure from a results file: peers.py pycm|sklearn|seqeval FILE DIRECTORY."""

import sys

import matplotlib.pyplot as plt
import pandas as pd

peer, file, directory = sys.argv[1:]
results = pd.read_json(file, lines=True) if peer == "seqeval" else pd.read_csv(file)
if peer == "seqeval":
    from seqeval.metrics import classification_report

    print(classification_report(results["actual"].tolist(), results["predicted"].tolist()))
elif peer == "pycm":
    from pycm import ConfusionMatrix

    matrix = ConfusionMatrix(results["actual"].tolist(), results["predicted"].tolist())
    matrix.save_html(f"{directory}/peer")
    matrix.plot()
else:
    from sklearn.metrics import ConfusionMatrixDisplay, classification_report

    print(classification_report(results["actual"], results["predicted"], zero_division=0))
    # With a number in every cell, 1,000 classes would take many minutes.
    has_few_classes = results["actual"].nunique() <= 30
    ConfusionMatrixDisplay.from_predictions(
        results["actual"], results["predicted"], include_values=has_few_classes
    )
    if len((scores := results.filter(regex="^p_").sort_index(axis=1)).columns):
        from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

        y_true = pd.get_dummies(results["actual"])
        print(
            roc_auc_score(y_true, scores), average_precision_score(y_true, scores), log_loss(y_true, scores)
        )
plt.savefig(f"{directory}/peer.png")
