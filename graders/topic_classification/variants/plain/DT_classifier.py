import sys

from helper import load, predict
from sklearn import tree

train = load(sys.argv[1])
test = load(sys.argv[2])
leaf = int(0.01 * len(train[0]))
learner = tree.DecisionTreeClassifier(min_samples_leaf=leaf, criterion="entropy", random_state=0)
predict(learner, train, test, max_features=1000)
