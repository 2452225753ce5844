"""Topic classification of news with decision trees and naive Bayes."""
