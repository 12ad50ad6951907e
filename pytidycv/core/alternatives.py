"""R's functions that pytidycv lacks, and what to use in their place."""

# What stands in, and the names that it stands in for.
_STAND_INS = {
    "a list of column names": "imp_vars vars",
    "autoplot() of tune_grid() over `num_comp`": "validationplot MSEP RMSEP",
    # Models, as R's stand-alone fitters and as parsnip's.
    "linear_reg() after step_normalize() and step_pca() in a recipe": "pcr",
    "linear_reg() after step_normalize() and step_pls() in a recipe": "plsr pls mvr",
    'linear_reg(penalty=, mixture=0).set_engine("glmnet")': "lm_ridge ridge",
    "discrim_linear()": "lda discrim_regularized",
    "discrim_quad()": "qda",
    "naive_Bayes()": "naiveBayes NaiveBayes naive_bayes",
    'nearest_neighbor(weight_func="rectangular")': "knn knn3 knn_reg knnreg knn_cv",
    "nearest_neighbor()": "kknn",
    "decision_tree()": "tree rpart ctree",
    "decision_tree(cost_complexity=tune()) with tune_grid()": "cv_tree prune prune_tree "
    "prune_misclass printcp plotcp",
    "autoplot() of a fitted decision_tree()": "rpart_plot",
    'rand_forest().set_engine("randomForest")': "randomForest",
    "rand_forest()": "ranger",
    "rand_forest(), with `mtry` set to the number of predictors": "bagging bagger",
    "boost_tree()": "gbm xgboost xgb_train lightgbm",
    "svm_linear(), svm_poly() or svm_rbf()": "svm ksvm",
    "multinom_reg()": "multinom",
    "mlp()": "nnet neuralnet",
    "gen_additive_mod()": "gam bam smooth_spline loess",
    "regsubsets()": "leaps step stepAIC",
    "sklearn_model(), with an estimator of your own": "bag_mlp bart C5_rules rule_fit "
    "discrim_flexible",
    "fit_resamples() or tune_grid()": "train trainControl",
    # Fits and workflows.
    "predict(penalty=)": "multi_predict",
    "extract_fit_parsnip()": "pull_workflow_fit",
    "extract_recipe()": "pull_workflow_prepped_recipe extract_mold",
    "extract_workflow_set_result()": "pull_workflow_set_result",
    "vi()": "importance varImp varImpPlot",
    "tidy()": "coeftest",
    'a term of a formula\'s string, as in "y ~ poly(x, 2) + ns(z, 3)"': "poly ns bs",
    'a string, such as "y ~ x"': "formula reformulate",
    # Tuning and resampling.
    "tune_race_anova()": "tune_race_win_loss",
    "a dict as `grid=`, which gives every combination": "crossing expand_grid",
    "bootstraps(apparent=True)": "apparent",
    "group_vfold_cv()": "group_mc_cv group_bootstraps clustering_cv",
    "initial_validation_split()": "validation_split validation_time_split "
    "initial_validation_time_split group_initial_validation_split",
    "initial_split()": "createDataPartition train_test_split",
    "vfold_cv()": "createFolds",
    "sample(), to shuffle a column": "permutations",
    "compare_models()": "perf_mod contrast_models",
    # Metrics.
    "conf_mat()": "confusionMatrix",
    "roc_curve()": "gain_curve lift_curve roc",
    "pr_auc()": "average_precision",
    "roc_auc()": "gain_capture auc",
    "new_numeric_metric()": "mase mpe msd rpd rpiq iic huber_loss_pseudo poisson_log_loss",
    # Steps.
    "step_mutate()": "step_inverse step_logit step_invlogit step_relu step_hyperbolic step_ratio "
    "step_rename step_mutate_at step_string2factor step_factor2string step_bin2factor "
    "step_ordinalscore step_time",
    "step_impute_knn()": "step_impute_bag step_knnimpute",
    "step_impute_mean()": "step_meanimpute",
    "step_impute_median()": "step_medianimpute",
    "step_impute_mode()": "step_modeimpute",
    "step_rm()": "step_select",
    "step_smote()": "step_rose step_adasyn step_bsmote",
    "step_lencode_glm()": "step_lencode_mixed step_lencode_bayes",
    "step_sklearn()": "step_kpca step_ica step_isomap step_umap step_nnmf",
    "step_pca() in a recipe": "prcomp princomp",
    "pandas, before the recipe": "step_filter step_slice step_arrange step_sample step_lag",
    "update_role()": "add_role remove_role",
    # R itself.
    "read_rds()": "readRDS",
    "read_rdata()": "load",
    "pandas.read_csv()": "read_csv read_table read_delim",
    "pandas.DataFrame": "tibble data_frame tribble",
    "pandas.crosstab()": "table",
    "plotnine, or autoplot()": "plot ggplot",
    "scipy.stats, whose draws are not R's": "rpois rt rchisq rgamma rbeta mvrnorm",
    "scipy.stats": "pnorm qnorm dnorm pt qt t_test chisq_test",
    "sklearn.cluster": "kmeans k_means hclust hier_clust",
}
_OUT_OF_SCOPE = {
    "Bayesian models fitted by Stan": "stan stan_glm stan_glmer brm",
    "Mixed models": "lmer glmer lme nlme",
    "Survival models": "survival_reg surv_reg proportional_hazards Surv coxph survfit survreg "
    "survdiff concordance_survival brier_survival roc_auc_survival",
    "MARS models": "mars earth bag_mars",
    "Cubist models": "cubist cubist_rules",
    "Stacks of models": "stacks add_candidates blend_predictions fit_members control_stack_grid "
    "control_stack_resamples control_stack_bayes",
    "Models of text": "step_tokenize step_tokenfilter step_tf step_tfidf step_stopwords step_stem "
    "step_ngram step_texthash step_lda step_word_embeddings unnest_tokens",
}


def describe_alternative(name: str) -> str:
    """Say what takes the place of one of R's functions; give "" for any other name."""
    for stand_in, names in _STAND_INS.items():
        if name in names.split():
            return f"The nearest is {stand_in}."
    for topic, names in _OUT_OF_SCOPE.items():
        if name in names.split():
            return f"{topic} are out of its scope, and nothing here takes their place."
    return ""
