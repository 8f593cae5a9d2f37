"""Train a model in a loop of your own, on a plan's folds, then have it scored and compared."""

from pathlib import Path

import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from foldwise import Client

orders = pd.read_csv(Path(__file__).with_name("orders.csv"))
features = ["carrier", "distance"]
X, y = pd.get_dummies(orders[features], drop_first=True), orders["late"]

with Client() as client:
    by_customer = {"cv_type": "group_k_fold", "group_column": "customer"}
    plan = client.plan(orders, target_column="late", cv_config=by_customer)

    folds = []
    for fold, (train, test) in enumerate(plan.split(X), 1):
        model = LinearDiscriminantAnalysis().fit(X.iloc[train], y.iloc[train])
        predicted = {
            "row": test,
            "fold": fold,
            "actual": y.iloc[test].to_numpy(),  # optional: it catches rows that have slipped
            "prediction": model.predict(X.iloc[test]),
            "probability_yes": model.predict_proba(X.iloc[test])[:, 1],
        }
        folds.append(pd.DataFrame(predicted))

    own = client.evaluate(plan, predictions=pd.concat(folds), feature_columns=features)
    rival = client.evaluate(plan, model="gaussian_nb", feature_columns=features)
    [pair] = client.compare([own, rival]).pairs

print(f"ROC AUC {own.score:.4f}")
print(f"against naive Bayes {pair.mean_difference:+.4f}, p = {pair.p_value:.2f}")
