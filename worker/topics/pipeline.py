from worker.topics.tracker import Topics

warm_up = Topics.warm_up
