convert_sources += files('answers.c', 'logits.c', 'metric.c', 'predictions.c', 'score.c')
