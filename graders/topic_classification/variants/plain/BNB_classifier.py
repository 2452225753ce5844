import sys

from helper import load, predict
from sklearn.naive_bayes import BernoulliNB

predict(BernoulliNB(), load(sys.argv[1]), load(sys.argv[2]))
