"""`translate`: each constraint of a model, beside what each solver makes of it."""
