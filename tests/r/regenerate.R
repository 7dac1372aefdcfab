# Writes the synthetic cohort and R's values for it, one file for each package:
#
#     Rscript tests/r/regenerate.R survival clinfun pec survivalROC riskRegression metafor mice
#
# Name any of them; they need not all be installed together.
suppressMessages(library(survival))
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))

set.seed(2024)
n <- 160
d <- data.frame(x = round(rnorm(n), 4), z = rbinom(n, 1, 0.4))
first <- rexp(n, exp(0.8 * d$x + 0.5 * d$z))
other <- rexp(n, 0.4)
dropout <- rexp(n, 0.5)
d$time <- round(pmin(first, other, dropout) + 0.001, 7)
d$status <- ifelse(dropout < pmin(first, other), 0, ifelse(first < other, 1, 2))
d$event <- as.integer(d$status == 1)
d$month <- ceiling(12 * d$time)
d$band <- round(2 * d$x)
d$entry <- d$month - sample(1:9, n, replace = TRUE)
d$weight <- round(runif(n, 0.2, 3), 2)
d$site <- sample(1:3, n, replace = TRUE)
d$family <- sample(1:50, n, replace = TRUE)
stopifnot(!anyDuplicated(d$time))
write.csv(d, file.path(here, "cohort.csv"), row.names = FALSE, quote = FALSE)

fits <- lapply(c(efron = "efron", breslow = "breslow"), function(ties) {
  coxph(Surv(month, event) ~ x + z, d, ties = ties, x = TRUE, eps = 1e-12, toler.chol = 1e-13)
})

horizon <- 8.5
risk <- 1 - exp(-0.6 * exp(0.7 * d$x))
observed <- function(rows) 1 - summary(survfit(Surv(month, event) ~ 1, rows), times = horizon)$surv

# As McLernon and colleagues (2023) define them: observed / expected, and the slope with its error.
calibration <- function() {
  link <- log(-log(1 - risk))
  fit <- coxph(Surv(pmin(month, horizon), event & month <= horizon) ~ link, d, eps = 1e-12,
               toler.chol = 1e-13)
  c(observed(d) / mean(risk), coef(fit), sqrt(fit$var))
}

# The intercept and the slope, weighted by one censoring curve.
weighted_calibration <- function() {
  case <- d$event == 1 & d$month <= horizon
  # Events leave before the censorings at their time.
  followed <- survfit(Surv(month - 0.1 * event, 1 - event) ~ 1, d)
  chance <- stepfun(followed$time, c(1, followed$surv))(pmin(d$month - 0.2, horizon))
  rows <- data.frame(case, link = log(-log(1 - risk)), w = 1 / chance)[case | d$month > horizon, ]
  fit <- function(formula) {
    glm(formula, quasibinomial("cloglog"), rows, weights = w, epsilon = 1e-15, maxit = 200)
  }
  c(coef(fit(case ~ offset(link))), coef(fit(case ~ link))[2])
}

net_benefit <- function(threshold) {
  treated <- risk > threshold
  cases <- observed(d[treated, ])
  mean(treated) * (cases - (1 - cases) * threshold / (1 - threshold))
}

# Each site's C on the logit scale, with its variance. The sites' scores are unlike on purpose.
by_site <- function(noise) {
  sapply(1:3, function(own) {
    rows <- d[d$site == own, ]
    fit <- concordancefit(Surv(rows$time, rows$event), rows$x + noise * (own - 1) * rows$weight,
                          reverse = TRUE, timefix = FALSE)
    c(qlogis(fit$concordance), fit$var / (fit$concordance * (1 - fit$concordance))^2)
  })
}

values <- list(
  metafor = function() {
    lapply(c(alike = 0, unlike = 3), function(noise) {
      sites <- by_site(noise)
      fit <- metafor::rma(sites[1, ], sites[2, ], method = "REML", test = "adhoc",
                          control = list(threshold = 1e-12, maxiter = 1000))
      new <- predict(fit, transf = plogis, pi.type = "Riley")
      c(new$pred, new$ci.lb, new$ci.ub, new$pi.lb, new$pi.ub, fit$tau2, fit$I2 / 100)
    })
  },
  mice = function() {
    sites <- by_site(3)
    fit <- mice::pool.scalar(sites[1, ], sites[2, ])
    list(unlike = c(plogis(fit$qbar + c(0, -1, 1) * qt(0.975, fit$df) * sqrt(fit$t)), fit$b))
  },
  survival = function() {
    weightings <- c(harrell = "n", uno = "n/G2", peto = "S", logrank = "I")
    out <- list()
    for (name in names(weightings)) for (options in c("", "wst", "wsct", "we", "wsect")) {
      has <- function(letter) grepl(letter, options)
      if (has("e") && name == "uno") next
      y <- if (has("e")) Surv(d$entry, d$month, d$event) else Surv(d$month, d$event)
      given <- list(weights = d$weight, strata = d$site, cluster = d$family, ymax = 10)
      fit <- do.call(concordancefit, c(
        list(y, d$band, timewt = weightings[[name]], reverse = TRUE, timefix = FALSE),
        given[c(has("w"), has("s"), has("c"), has("t"))]
      ))
      counts <- colSums(matrix(fit$count, ncol = 5))
      out[[paste(name, options)]] <- c(fit$concordance, sqrt(fit$var), counts)
    }
    for (ties in names(fits)) out[[ties]] <- with(fits[[ties]], c(coefficients, var, loglik[2]))
    curve <- summary(survfit(Surv(month, event) ~ 1, d, weights = weight, robust = TRUE), times = 9)
    causes <- summary(survfit(Surv(month, factor(status)) ~ 1, d), times = c(4, 9))
    c(out, list(kaplan_meier = c(curve$surv, curve$std.err),
                median = summary(survfit(Surv(month, event) ~ site, d))$table[, c("median", "0.95LCL", "0.95UCL")],
                incidence = c(causes$pstate[, 2], causes$std.err[, 2]),
                calibration = calibration(), weighted_calibration = weighted_calibration(),
                net_benefit = sapply(c(0.3, 0.6), net_benefit)))
  },
  clinfun = function() list(cpe = clinfun::coxphCPE(fits$efron)[c(1, 3)]),
  pec = function() {
    Hist <- prodlim::Hist
    wolbers <- function(rows, tau) {
      pec::cindex(list(matrix(rows$band)), Hist(time, status) ~ 1, rows, eval.times = tau,
                  cause = 1, cens.model = "marginal", verbose = FALSE)$AppCindex[[1]]
    }
    monthly <- transform(d, time = month)
    list(
      censored = wolbers(d, 1),
      uncensored = wolbers(d[d$status > 0, ], 1),
      monthly = wolbers(monthly, 10),
      monthly_uncensored = wolbers(monthly[d$status > 0, ], 10)
    )
  },
  survivalROC = function() {
    auc <- function(...) survivalROC::survivalROC(d$month, d$event, d$x, predict.time = 8, ...)$AUC
    list(km = auc(method = "KM"), nne = auc(method = "NNE", span = 0.1))
  },
  riskRegression = function() {
    Hist <- prodlim::Hist
    score <- riskRegression::Score(list(a = d$band), Hist(month, status) ~ 1, d, times = 8,
                                   cause = 1, metrics = "auc", null.model = FALSE)$AUC$score
    brier <- function(outcome) {
      found <- riskRegression::Score(list(a = risk), outcome, d, times = horizon, cause = 1,
                                     metrics = "brier")$Brier$score
      c(rev(found$Brier), rev(found$se))
    }
    list(auc = c(score$AUC, score$se), brier = brier(Hist(month, event) ~ 1),
         brier_competing = brier(Hist(month, status) ~ 1))
  }
)

for (package in commandArgs(trailingOnly = TRUE)) {
  found <- values[[package]]()
  numbers <- sapply(found, function(each) paste(sub("NA", "NaN", sprintf("%.17g", each)), collapse = ", "))
  lines <- c(sprintf('"version": "%s"', packageVersion(package)),
             sprintf('"%s": [%s]', trimws(names(found)), numbers))
  writeLines(c("{", paste0("  ", lines, collapse = ",\n"), "}"), file.path(here, paste0(package, ".json")))
}
