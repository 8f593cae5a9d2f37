# The model that may ship, and what it has to show first. gate.sh runs it.
target_column: late
cv_config:
  cv_type: group_k_fold
  group_column: customer
exclude_columns: [ordered_at]
preprocessing: [standard_scaler]
model:
  type: logistic_regression
  params: {C: 0.5}
gate:
  min: {roc_auc: 0.75}
  beat_baseline: true
